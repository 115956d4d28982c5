// Code that issues an ID with a layout, in each language.
import type { Layout } from "tickmint/wasm";

const fieldsOf = (layout: Layout): string => String(layout).replace(/ \w+=.*/, "");

export const SNIPPETS: Record<string, (layout: Layout) => string> = {
  python: (layout) => `import os
import tickmint

layout = tickmint.Layout(
    "${fieldsOf(layout)}",
    epoch_ms=${layout.epochMs},
    tick_ms=${layout.tickMs},
)
store = os.environ["TICKMINT_STORE"]
ids = tickmint.Snowflake(store=store, layout=layout)
print(ids.next_id())`,

  javascript: (layout) => `import { Layout, Snowflake } from "tickmint";

const layout = new Layout("${fieldsOf(layout)}", {
  epochMs: ${layout.epochMs},
  tickMs: ${layout.tickMs},
});
const store = process.env.TICKMINT_STORE;
const ids = await Snowflake.open({ store, layout });
console.log(ids.nextString());`,

  rust: (layout) => `use tickmint::{Layout, Snowflake};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let layout: Layout = "${layout}".parse()?;
    let store = std::env::var("TICKMINT_STORE")?;
    let ids = Snowflake::builder().store(&store).layout(&layout).build()?;
    println!("{}", ids.next_id()?);
    Ok(())
}`,

  java: (layout) => `import dev.tickmint.*;

var layout = Layout.of("${layout}");
var store = System.getenv("TICKMINT_STORE");
var ids = Snowflake.builder().store(store).layout(layout).build();
System.out.println(ids.nextId());`,

  swift: (layout) => `import Foundation
import Tickmint

let layout = try Layout("${layout}")
let store = ProcessInfo.processInfo.environment["TICKMINT_STORE"]!
let ids = try Snowflake(store: .location(store), layout: layout)
print(try ids.nextId())`,

  shell: (layout) => `tickmint next --store "$TICKMINT_STORE" \\
  --layout "${layout}"`,
};
