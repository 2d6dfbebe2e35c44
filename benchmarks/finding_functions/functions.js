// Prints [path, line, name] for each named function with a body, by the TypeScript compiler's parser.
// Its argument is that compiler's folder, and the paths come on standard input, one a line.
const fs = require("fs");
const ts = require(process.argv[2]);

function nameOf(node) {
  if (ts.isConstructorDeclaration(node)) return "constructor";
  let name = node.name;
  const holder = node.parent;
  if (!name && holder.initializer === node && !ts.isParameter(holder) && !ts.isBindingElement(holder)) name = holder.name;
  if (!name && holder.right === node && holder.operatorToken.kind === ts.SyntaxKind.EqualsToken) name = holder.left;
  if (name && ts.isPropertyAccessExpression(name)) name = name.name;
  if (name) return name.text ?? name.getText();
  return ts.isFunctionDeclaration(node) || ts.isExportAssignment(holder) ? "" : null;
}

const found = [];
for (const path of fs.readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const file = ts.createSourceFile(path, fs.readFileSync(path, "utf8"), ts.ScriptTarget.Latest, true);
  const visit = (node) => {
    const name = ts.isFunctionLike(node) && node.body ? nameOf(node) : null;
    if (name !== null) found.push([path, file.getLineAndCharacterOfPosition(node.body.getStart()).line + 1, name]);
    ts.forEachChild(node, visit);
  };
  visit(file);
}
console.log(JSON.stringify(found));
