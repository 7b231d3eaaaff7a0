// Runs a program under the real MicroPython. Standard input is JSON: each file's text, by its path.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { loadMicroPython } from "@micropython/micropython-webassembly-pyscript/micropython.mjs";

const python = await loadMicroPython({ heapsize: 16 * 2 ** 20 });
for (const [path, text] of Object.entries(JSON.parse(readFileSync(0, "utf8")))) {
  python.FS.mkdirTree(dirname(`/${path}`));
  python.FS.writeFile(`/${path}`, text);
}
python.runPython("import program");
