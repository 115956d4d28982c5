import { Snowflake } from "tickmint";

const ids = new Snowflake({
  store: "http://:public-token-of-the-page@127.0.0.1:8080",
  name: "events",
});

document.querySelector("button").addEventListener("click", async () => {
  const item = document.createElement("li");
  item.textContent = await ids.nextStringAsync().catch((error) => error.message);
  document.querySelector("ol").append(item);
});
