"""Which code `sdd list --specs` proposes to specify."""

from sdd.codebase.kinds import kind_of


def test_tests_and_declarations_at_the_root_are_not_proposed(repo):
    others = ("test.js", "test-cli.js", "index.test-d.ts", "index.d.ts")
    repo.commit({"index.js": "run();\n" * 200} | dict.fromkeys(others, "run();\n" * 900))
    assert repo.sdd("list", "--specs", "--json").json["next"].endswith(" index.js")


def test_a_command_named_test_is_code():
    assert kind_of("src/commands/test.js") == "code"
