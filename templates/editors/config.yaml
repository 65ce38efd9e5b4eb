schema: spec-driven

# Given to every role: the stack, the conventions, what a newcomer gets wrong.
{% if stack %}
context: |
  Stack: {{ stack | join(", ") }}.
{% else %}
# context: |
#   Stack: ...
{% endif %}

# Given to the role that writes that document.
# rules:
#   proposal: [Say how to roll the change back.]

sdd:
  # language: es              # of the prose; headings stay English
  # exclude: ["secrets/**"]   # never shown to a model
  delivery:
{% if agent %}
    # It builds a ticket for `sdd deliver`.
    agent: {{ agent }}
{% endif %}
    # These run first in each fresh worktree, which has only what is committed.
{% if setup %}
    setup: {{ setup | tojson }}
{% else %}
    # setup: ["make deps"]
{% endif %}
    # These must pass before a delivered change is merged.{{ " Guessed from the project's files." if checks }}
{% if checks %}
    checks: {{ checks | tojson }}
{% else %}
    # checks: ["make test"]
{% endif %}
