// Typesets formulas for the build: one JSON request a line in, one JSON answer a line out.
const katex = require(process.argv[2]);

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { tex, display } = JSON.parse(line);
    try {
      console.log(JSON.stringify({ html: katex.renderToString(tex, { displayMode: display, strict: "ignore" }) }));
    } catch (error) {
      console.log(JSON.stringify({ error: error.message }));
    }
  });
