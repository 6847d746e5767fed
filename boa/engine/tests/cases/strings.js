check("every earlier string stays as it was", () => {
  const texts = [["", []]];
  for (let step = 0, seed = 1; step < 1500; step++) {
    seed = (seed * 48271) % 2147483647;
    const [text, parts] = texts[seed % 5 === 0 ? seed % texts.length : texts.length - 1];
    const piece = seed % 97 === 0 ? "✓" : String(seed);
    const longer = [[text + piece, [...parts, piece]], [piece + text, [piece, ...parts]], [`${text}${piece}`, [...parts, piece]]];
    texts.push(longer[seed % 3]);
  }
  return texts.every(([text, parts]) => text === parts.join(""));
}, true);
check("growing at either end, and by itself", () => {
  let text = "x";
  for (let step = 0; step < 1000; step++) text = "(" + text + ")";
  text += text;
  return [text.length, text.indexOf("x"), text.lastIndexOf("x"), text.slice(1999, 2003)];
}, [4002, 1000, 3001, "))(("]);
check("a slice of a slice of a slice", () => {
  let rest = "a".repeat(200000) + "the end of the text";
  while (rest[0] === "a") rest = rest.slice(1);
  return rest;
}, "the end of the text");
check("searching from a position", () => {
  const text = "a,é,,b", wide = text + "€,";
  return [text.split(","), wide.indexOf(",", 5), text.indexOf(",", 5), text.indexOf("b", 99), wide.replaceAll(",", ""), text.replace("a", ""), text.replace(/,/, "$&€")];
}, [["a", "é", "", "b"], 7, -1, -1, "aéb€", ",é,,b", "a,€é,,b"]);
