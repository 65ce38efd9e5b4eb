"""Prints each file's definitions as Python's own parser sees them, less their docstrings."""

import ast
import json
import sys
from pathlib import Path

SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node):
        is_text = isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
        return None if is_text else node

    def visit_Pass(self, node):
        return None


def definitions(statements, prefix=""):
    for node in statements:
        if isinstance(node, SCOPES):
            yield prefix + node.name, node
        if isinstance(node, ast.ClassDef):
            yield from definitions(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, ast.Assign | ast.AnnAssign) and not prefix:
            for target in getattr(node, "targets", None) or [node.target]:
                if isinstance(target, ast.Name):
                    yield target.id, node
        elif isinstance(node, ast.If | ast.Try | ast.ExceptHandler | ast.With):
            yield from definitions(ast.iter_child_nodes(node), prefix)


def trees_in(path):
    trees = {}
    module = WithoutDocstrings().visit(ast.parse(Path(path).read_bytes()))
    for name, node in definitions(module.body):
        trees[name] = trees.get(name, "") + ast.dump(node)
    return trees


if __name__ == "__main__":
    json.dump({path: trees_in(path) for path in sys.argv[1:]}, sys.stdout)
