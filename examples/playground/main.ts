// Sets the language, and shows each part in it.
import { decodeId, designLayout } from "./layouts.js";
import { checkOrder } from "./order.js";
import { byId } from "./page.js";
import { showRollback } from "./rollback.js";
import { say, type Word } from "./words.js";

const toggle = byId<HTMLButtonElement>("language");

function speak(isChinese: boolean): void {
  document.documentElement.lang = isChinese ? "zh-CN" : "en";
  [toggle.lang, toggle.textContent] = isChinese ? ["en", "English"] : ["zh-CN", "中文"];
  document.title = say("title");
  for (const element of document.querySelectorAll<HTMLElement>("[data-say]"))
    element.textContent = say(element.dataset.say as Word);
  for (const show of [checkOrder, decodeId, designLayout, showRollback]) show();
}

toggle.addEventListener("click", () => speak(toggle.lang !== "en"));
speak(navigator.language.startsWith("zh"));
