// Fails unless every export of the built package has a doc comment, and every public member of one.
import assert from "node:assert/strict";
import ts from "typescript";

const files = ["index", "schedule", "store", "state", "calendar", "schemas"].map((name) => `dist/node/${name}.d.ts`);
const program = ts.createProgram(files, { module: ts.ModuleKind.NodeNext, types: [] });
const checker = program.getTypeChecker();
const bare = new Set();
for (const file of files) {
  const exports = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
  assert.ok(exports.length > 0, `${file} exports nothing`);
  for (const name of exports) {
    const symbol = name.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(name) : name;
    const members = symbol.declarations.flatMap((declaration) => declaration.members ?? []).filter(isPublic);
    if (symbol.getDocumentationComment(checker).length === 0) bare.add(name.name);
    for (const member of members.filter((member) => ts.getJSDocCommentsAndTags(member).length === 0)) {
      bare.add(`${name.name}.${member.name?.getText() ?? "constructor"}`);
    }
  }
}
assert.deepEqual([...bare], [], "these need a doc comment");

function isPublic(member) {
  const isHidden = member.name !== undefined && ts.isPrivateIdentifier(member.name);
  return !isHidden && !(ts.getCombinedModifierFlags(member) & ts.ModifierFlags.Private);
}
