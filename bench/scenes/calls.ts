/** Tool calls, with the arguments that Pi's own tools take. */

export const bash = (command) => ({ name: "bash", args: { command } });
export const edit = (path, oldText, newText) => ({ name: "edit", args: { path, edits: [{ oldText, newText }] } });
export const write = (path, content) => ({ name: "write", args: { path, content } });
