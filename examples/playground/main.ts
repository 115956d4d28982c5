// Sets the page up from its address, and shows each part in the chosen language.
import { readAddress, writeAddress } from "./address.js";
import { restartClock, showClock } from "./clock.js";
import { showDecoded } from "./decode.js";
import { showDesign } from "./design.js";
import { showFailover } from "./failover.js";
import { showOrder } from "./order.js";
import { byId } from "./page.js";
import { isChinese, say, type Word } from "./words/index.js";

const toggle = byId<HTMLButtonElement>("language");

function speak(language: string): void {
  document.documentElement.lang = language.startsWith("zh") ? "zh-CN" : "en";
  [toggle.lang, toggle.textContent] = isChinese() ? ["en", "English"] : ["zh-CN", "中文"];
  document.title = say("title");
  for (const element of document.querySelectorAll<HTMLElement>("[data-say]"))
    element.textContent = say(element.dataset.say as Word);
  for (const show of [showOrder, showDecoded, showDesign, showClock, showFailover]) show();
}

function load(): void {
  const language = readAddress() ?? navigator.language;
  restartClock();
  speak(language);
}

toggle.addEventListener("click", () => {
  speak(toggle.lang);
  writeAddress();
});
// These boxes hold one line, and are text areas only so that it wraps on a phone.
for (const box of document.querySelectorAll("textarea"))
  box.addEventListener("beforeinput", (event) => {
    if (event.inputType === "insertLineBreak") event.preventDefault();
  });
addEventListener("input", writeAddress);
addEventListener("hashchange", load);
load();
