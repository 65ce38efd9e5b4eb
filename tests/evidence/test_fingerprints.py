"""What changes the hash of linked code, and what doesn't."""

import pytest

from sdd.codebase.syntax.fingerprint import excerpt_of
from sdd.codebase.syntax.outlined import OutlinedFile

pytest.importorskip("ast_grep_py")

AROUND = {
    "py": "def f(a):\n    {}\n",
    "ts": "function f(a) {{\n{}\n}}\n",
    "tsx": "function f(a) {{\nreturn {}\n}}\n",
    "go": "package p\nfunc f(a int) {{\n{}\n}}\n",
    "rs": "fn f(a: u8) {{\n{}\n}}\n",
}
SAME_BODIES = [
    ("py", "return a", '"""Doc."""\n    # why\n    return (a)  # noqa'),
    ("py", "pass", "'''Doc.'''"),
    ("py", "g('it\\'s', U'x', 0XFF, 1.E5)", 'g(\n"it\'s",\n"x", 0xFF, 1.0e5,\n)'),
    ("py", "x = 'a{' f'{a+1}'", 'x = f"a{{{a + 1}"'),
    ("py", "x = 1; y = 2,", "x = 1\n    y = (2,)"),
    ("py", "for (x, y) in a: del (x, y)", "for x, y in a:\n        del x, y"),
    ("py", "with a, b: g()", "with (\n        a,\n        b,\n    ): g()"),
    ("py", "with a as x, b as y: g()", "with (a as x, b as y,): g()"),
    ("py", "with a as x: g()", "with (\n        a as x\n    ): g()"),
    ("py", "x: list[a] | b | None = \\\n 1", "x: (list[a] | b | None) = 1"),
    ("py", "class A(): x = 1", "class A:\n        x = 1"),
    ("ts", "g({'a': 1.50, b: x => new X})", "g({ a: 1.5, b: (x) => new X(), /* c */ });"),
    ("ts", "return a && (b && c) || d", "return (\n(a && b && c) || d\n);"),
    ("ts", "g();\n[a].h();", "g()\n;[a].h()"),
    ("ts", "type T = { a: 1, b: 'x' | 'y' }", 'type T = {\na: 1;\nb:\n| "x"\n| "y";\n};'),
    (
        "tsx",
        "<p id='a'>Hi <b>x</b> you</p>",
        '(\n<p id="a">\n Hi{" "}\n <b>x</b>{" "}\n you\n</p>\n)',
    ),
    ("tsx", "<p><b>x</b> <i>y</i></p>", '(<p>\n<b>x</b>{" "}\n{/* c */}\n<i>y</i>\n</p>)'),
    ("go", "if (a > 0X1F) { g(1); h() }", "if a > 0x1F {\n// why\ng(\n1,\n)\nh()\n}"),
    (
        "go",
        "for ; a > 0; { g(func() (int) { return 1 }) }",
        "for a > 0 { g(func() int { return 1 }) }",
    ),
    ("rs", "match a { 1 => { g() } _ => return }", "match a {\n1 => g(),\n_ => {\nreturn;\n}\n}"),
    ("rs", "g(|x| x + 1, vec![1, 2])", "g(\n|x| {\nx + 1 // why\n},\nvec![1, 2,],\n)"),
]
OTHER_BODIES = [
    ("py", "if a:\n        g()\n        h()", "if a:\n        g()\n    h()"),
    ("py", "return (a + 1) * 2", "return a + 1 * 2"),
    ("py", "return (a,)", "return (a)"),
    ("py", "a,", "a"),
    ("py", "return a[1,]", "return a[1]"),
    ("py", "return g((a, 1))", "return g(a, 1)"),
    ("py", "return (-a).b", "return -a.b"),
    ("py", "return 'a  b'", "return 'a b'"),
    ("py", "return ' '", "return ''"),
    ("py", "return 'a\\nb # c'", "return 'a\\nb # d'"),
    ("py", "return r'\\n'", "return '\\n'"),
    ("py", "return b'a'", "return 'a'"),
    ("py", "return f'{a}'", "return '{a}'"),
    ("py", "return f'{a=}'", "return f'{a = }'"),
    ("py", "return f'{a: 3}'", "return f'{a:3}'"),
    ("py", "return ['a', 'b']", "return ['a' 'b']"),
    ("py", "return 1", "return 1.0"),
    ("py", "return '''a\n    b'''", "return '''a\n     b'''"),
    ("py", "f'{g()}'", "f'{h()}'"),
    ("py", "return '\udce9'", "return '\udce8'"),
    ("ts", "return a", "return\na"),
    ("ts", "for (a;;) g()", "for (;a;) g()"),
    ("ts", "while (a);\ng()", "while (a)\ng()"),
    ("ts", "g([a,,])", "g([a,])"),
    ("ts", "g((a?.b).c)", "g(a?.b.c)"),
    ("ts", "g(new (a())())", "g(new a()())"),
    ("ts", "g(`a ${a} ${a}`)", "g(`a ${a}${a}`)"),
    ("ts", "g(/a b/)", "g(/a  b/)"),
    ("ts", "'use strict'; g()", "g()"),
    ("ts", "import(/* webpackMode: 'lazy' */ 'a')", "import(/* webpackMode: 'eager' */ 'a')"),
    ("ts", "let x: (A | B)[]", "let x: A | B[]"),
    ("tsx", "<p><b>x</b> <i>y</i></p>", "<p><b>x</b>\n<i>y</i></p>"),
    ("tsx", "<p>a <b>x</b></p>", "<p>a<b>x</b></p>"),
    ("go", "g(a...)", "g(a)"),
    ("go", "g(`a\n b`)", "g(`a\n  b`)"),
    ("go", "g()\n// Output:\n// 1", "g()\n// Output:\n// 2"),
    ("rs", "g()", "g();"),
    ("rs", "g((a,))", "g((a))"),
    ("rs", "assert_eq!(a, (1,));", "assert_eq!(a, (1));"),
    ("rs", "m!(a + 1);", "m!(a - 1);"),
    ("rs", 'g(r#"a b"#)', 'g(r#"a  b"#)'),
]
SAME_FILES = [
    ("a.py::f", "def f(): g()\ndef g(): 1\n", "\ufeffdef g(): 2\r\n\r\n# why\r\ndef f(): g()\r\n"),
    ("a.py::", "import a\n", '"""Doc."""\n\nimport a  # why\n'),
    (
        "a.ts::lends",
        "it('lends', () => {g()})",
        'describe("x", () => {\nit("lends", () => {g();});\n});',
    ),
    (
        "a.rs::A",
        "#[derive(X)]\n#[derive(Y)]\nstruct A { a: u8 }",
        "/// Doc.\n#[derive(X, Y)]\nstruct A { a: u8, }",
    ),
    ("a.rs::A", "struct A;\nimpl A { fn f() {} }", "impl A { fn f() {} }\nstruct A;"),
    ("a.go::", 'package p\nimport (\n"b"\n"a"\n)\n', 'package p\nimport (\n"a"\n"b"\n)\n'),
    (
        "A.java::f",
        "class A { int f() { return (1); } }",
        "class A {\n/** Doc. */\nint f() {\nreturn 1;\n}\n}",
    ),
    ("a.rb::f", "def f\n  'a'\nend\n", 'def f\n  # why\n  "a"\nend\n'),
    ("a.kt::f", "fun f() {\n  g(1,2)\n}\n", "// Doc.\nfun f() {\n    g(1, 2) // why\n}\n"),
    ("a.yaml::", "a: 1\nb: 2\n", "# why\na: 1  # why\n\nb: 2\n"),
    ("a.json::", '{"a":[1,2]}', '{\n  "a": [1, 2]\n}\n'),
]
OTHER_FILES = [
    ("a.py::f", "@cache\ndef f(): 1\n", "def f(): 1\n"),
    (
        "a.py::A.f",
        "class A:\n  def f(): 1\n  def f(): 2\n",
        "class A:\n  def f(): 1\n  def f(): 3\n",
    ),
    ("a.ts::f", "export const f = 1", "const f = 1"),
    ("a.ts::A.f", "class A {\n@Get('a')\nf() {}\n}", "class A {\n@Get('b')\nf() {}\n}"),
    ("a.ts::lends", "it('lends', () => {})", "it.skip('lends', () => {})"),
    (
        "a.go::f",
        "package p\n//go:embed a\nvar f string\n",
        "package p\n//go:embed b\nvar f string\n",
    ),
    ("a.go::B", "package p\nconst (\nA = iota\nB\n)\n", "package p\nconst (\nA = iota\nC\nB\n)\n"),
    ("a.rs::f", "#[test]\n/// Doc.\nfn f() {}", "#[ignore]\n#[test]\n/// Doc.\nfn f() {}"),
    ("a.rb::A", "A = <<~X\n  a\nX\n", "A = <<~X\n  b\nX\n"),
    ("a.rb::", "# frozen_string_literal: true\nA = 1\n", "A = 1\n"),
    ("a.c::f", "int WINAPI f(void) { return 1; }", "int CDECL f(void) { return 1; }"),
    (
        "a.php::f",
        "<?php\n/**\n * @Route('a')\n */\nfunction f() {}",
        "<?php\n/**\n * @Route('b')\n */\nfunction f() {}",
    ),
    ("a.kt::f", 'fun f() {\n  g("a // b")\n}\n', 'fun f() {\n  g("a // c")\n}\n'),
    ("a.yaml::", "a: |\n  # one\n", "a: |\n  # two\n"),
    ("a.yaml::", "a:\n  b: 1\n", "a:\nb: 1\n"),
    ("a.sh::", "cat <<X\n# one\nX\n", "cat <<X\n# two\nX\n"),
]


def hashed(link, text):
    path, _, symbol = link.partition("::")
    return excerpt_of(OutlinedFile(path, text), symbol).hash


def in_files(bodies):
    return [(f"a.{kind}::f", *map(AROUND[kind].format, pair)) for kind, *pair in bodies]


def test_comments_formatting_and_position_leave_the_hash_alone():
    cases = in_files(SAME_BODIES) + SAME_FILES
    assert [old for link, old, new in cases if hashed(link, old) != hashed(link, new)] == []


def test_the_smallest_real_edit_changes_the_hash():
    cases = in_files(OTHER_BODIES) + OTHER_FILES
    assert [old for link, old, new in cases if hashed(link, old) == hashed(link, new)] == []


def test_a_very_deep_expression_is_hashed():
    chain = "A = (\n" + "1 +\n" * 3000
    assert hashed("a.py::A", f"{chain}1)") != hashed("a.py::A", f"{chain}2)")


@pytest.mark.parametrize(
    ("suffix", "expected"),
    [
        ("py", "aac1b7212bed81d7"),
        ("ts", "28cbf9de4370ffd6"),
        ("tsx", "b5cc63f42b4990cd"),
        ("go", "6620dbf248858402"),
        ("rs", "7584bfa31a346b42"),
    ],
)
def test_the_hashes_that_locks_hold_stay_the_same(suffix, expected):
    """If sdd or the parser changes one of these, the method needs a new number."""
    bodies = [old for kind, old, _ in SAME_BODIES + OTHER_BODIES if kind == suffix]
    assert hashed(f"a.{suffix}::", "".join(map(AROUND[suffix].format, bodies))) == expected
