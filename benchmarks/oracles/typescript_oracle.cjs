// Prints each file's definitions and tests as the TypeScript 5 compiler sees them.
const fs = require("fs");
const ts = require("typescript");

function tree(node) {
  if (ts.isParenthesizedExpression(node)) return tree(node.expression);
  if (ts.isParenthesizedTypeNode(node)) return tree(node.type);
  const keyword = ts.isVariableDeclarationList(node) ? node.flags & ts.NodeFlags.BlockScoped : "";
  const parts = [node.kind, JSON.stringify(node.text), node.operator, keyword];
  ts.forEachChild(node, (child) => void parts.push(tree(child)));
  return `(${parts.join(" ")})`;
}

function treesIn(path) {
  const file = ts.createSourceFile(path, fs.readFileSync(path, "utf8"), ts.ScriptTarget.Latest);
  const trees = Object.create(null);
  const add = (name, node) => (trees[name] = (trees[name] ?? "") + tree(node));
  const addTests = (node, titles) => {
    const callee = ts.isCallExpression(node) ? node.expression.getText(file) : "";
    const title = /^(describe|it|test)\b/.test(callee) && node.arguments[0];
    if (title && ts.isStringLiteralLike(title)) {
      titles = [...titles, title.text];
      if (!callee.startsWith("describe")) return void add(titles.join(" > "), node);
    }
    ts.forEachChild(node, (child) => addTests(child, titles));
  };
  for (const node of file.statements) {
    const declared = node.declarationList?.declarations;
    const name = node.name?.text ?? (declared?.length === 1 && declared[0].name.text);
    if (name) add(name, node);
    else addTests(node, []);
    for (const member of ts.isClassDeclaration(node) ? node.members : []) {
      if (ts.isMethodDeclaration(member)) add(`${name}.${member.name.text}`, member);
    }
  }
  return trees;
}

const paths = process.argv.slice(2);
console.log(JSON.stringify(Object.fromEntries(paths.map((path) => [path, treesIn(path)]))));
