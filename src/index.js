// Pi takes index.ts from this folder when there is one. The npm package ships none, so there Pi takes the bundle.
export { default } from "../dist/index.js";
