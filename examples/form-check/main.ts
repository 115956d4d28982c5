import { OrderFormat } from "tickmint/validate";
import { OrderField } from "./order-field.js";

const input = document.querySelector("#order") as HTMLInputElement;
const output = document.querySelector("#order-verdict") as HTMLElement;
new OrderField(input, output, { format: new OrderFormat() });
