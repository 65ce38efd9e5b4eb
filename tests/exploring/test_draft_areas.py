"""The affected areas of a draft that is written without a model."""


def test_names_stand_in_the_order_of_their_lines(repo):
    filler = "".join(f"def other_{number}():\n    return {number}\n\n\n" for number in range(40))
    weaker = "def tidy(text):\n    return text.strip(curly)\n\n\n"
    better = "def curly_apostrophe(text):\n    return text.replace(curly, apostrophe)\n"
    repo.commit({"src/slugs.py": weaker + filler + better})
    repo.sdd("new", "curly", "curly apostrophe", "--engine", "survey")
    assert "`tidy`, `curly_apostrophe` ([1-" in repo.read("openspec/changes/curly/proposal.md")
