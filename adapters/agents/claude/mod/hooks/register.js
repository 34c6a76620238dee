// Masks secret values in everything that joins a conversation, before it is stored or sent. A hook
// can replace only the result of a call that succeeded. `secret_masks.py` writes the file of marks.

const AS_WRITTEN = ["prompt", "queue", "response"]; // By the owner, by Automata, or by the model.
const TEXTS = ["text", "content"];

export function register(on) {
  on("session.append", async ($, row, next) => {
    if (AS_WRITTEN.includes(row.door)) return next(row);
    const path = await $.env.get("AUTOMATA_MARKS");
    const marks = JSON.parse(await $.fs.read(path).catch(() => "[]")); // None between turns.
    return next({ ...row, message: hidden(row.message, marks) });
  });
}

function hidden(value, marks) {
  if (typeof value === "string") {
    return marks.reduce((text, [secret, mark]) => text.replaceAll(secret, mark), value);
  }
  if (Array.isArray(value)) return value.map((item) => hidden(item, marks));
  const texts = TEXTS.filter((key) => value[key]).map((key) => [key, hidden(value[key], marks)]);
  return { ...value, ...Object.fromEntries(texts) };
}
