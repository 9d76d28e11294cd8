// Prints the Khronos validator's findings on a .glb file as JSON.
const { readFileSync } = require("node:fs");
const { validateBytes } = require("gltf-validator");

validateBytes(new Uint8Array(readFileSync(process.argv[2]))).then(({ issues }) => console.log(JSON.stringify(issues)));
