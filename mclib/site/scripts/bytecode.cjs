// usage: node bytecode.cjs PYODIDE OUT WHEEL... IMPORTS
// Runs the Python code IMPORTS in Pyodide, and writes the bytecode of each module that is then loaded into OUT.
const imports = process.argv.pop();
const [folder, out, ...wheels] = process.argv.slice(2);

const SAVE = `
import marshal, sys
from importlib.util import MAGIC_NUMBER
from pathlib import Path

UNCHECKED = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)  # unpacking gives every source a new date

for module in list(sys.modules.values()):
    spec = getattr(module, "__spec__", None)
    if spec and (spec.origin or "").endswith(".py"):
        _, packed, inside = spec.origin.partition(".zip/")
        file = Path("/out", inside + "c" if packed else spec.cached.split("site-packages/")[1])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(UNCHECKED + marshal.dumps(spec.loader.get_code(spec.name)))
`;

async function main() {
  const python = await require(folder).loadPyodide();
  await python.loadPackage(wheels);
  python.mountNodeFS("/out", out);
  python.runPython("import sys; sys.dont_write_bytecode = False"); // so that nothing is compiled twice
  python.runPython(imports);
  python.runPython(SAVE);
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
