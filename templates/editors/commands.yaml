{# The slash commands of every editor. `request` is how the editor passes on what was typed. #}
{% set tell = "Relay the result, its open questions and the next step." %}
{% set explore = "Call the sdd server's `brief` tool with role `explorer`, the topic, the change's name if one was given, and as `issue` any GitHub issue to start from, then do as it says." %}
{% set hand_over = "If you can start the sub-agent `sdd-explorer`, give it the topic, any change name or issue, and what matters from this conversation. Otherwise do it yourself. " ~ explore %}
{% set propose = "Call the sdd server's `brief` tool with role `proposer` and the change's name, then do as it says. Do this yourself, not in a sub-agent: the ticket must carry what this conversation decided and ruled out." %}
sdd-explore:
  description: >-
    Explore an idea, bug or question in this codebase, read-only, and compare approaches with
    verified citations. Use when the user asks "how would I implement X?" or "what's the best way
    to...", or wants to think a change through before any code is written.
  hint: TOPIC [--change NAME] [--issue N]
  isolated: true
  body: |
    {{ explore if forks else hand_over }}
    {{ tell }}

    Topic: {{ request }}
sdd-new:
  description: Explore a change, then write its ticket (proposal.md). Use when the user wants to start a new sdd change.
  hint: NAME [TOPIC] [--issue N]
  body: |
    The first word of the request names the change. The rest, or else the name's words, is the topic.
    1. {{ hand_over }}
    2. If the exploration is not ready for a proposal, ask the user its questions and stop.
    3. {{ propose }}
    If you explore it yourself, save two turns: call both briefs at once, before any other tool, and hand the ticket in right after a ready exploration, in the same turn.
    {{ tell }}

    Request: {{ request }}
sdd-propose:
  description: Write the ticket (proposal.md) from the last exploration and this conversation. Use when the user decides to act on what was explored, or to park it.
  hint: NAME
  body: |
    {{ propose }} If no name was given, choose one: lower-case words joined by hyphens.
    {{ tell }}

    Change: {{ request }}
sdd-plan:
  description: Write the specs, design and tasks that an sdd change lacks. Use when the user wants to plan a ticket in detail.
  hint: NAME
  body: |
    Call the sdd server's `brief` tool with role `planner` and the change's name, then do as it says.
    {{ tell }}

    Change: {{ request }}
sdd-revise:
  description: Edit an sdd change's exploration, ticket and plan to meet feedback, or bring them up to date. Use when a review asks for changes, or a plan is stale.
  hint: NAME [FEEDBACK] [--pr N]
  body: |
    The first word of the request names the change. The rest is the feedback, and `--pr N` names a pull request.
    Call the sdd server's `brief` tool with role `reviser`, the `change`, and any `feedback` (word for word, with what this conversation decided) and `pr`, then do as it says. Don't edit the files yourself.
    Relay the diff, the answer to each point, any notes and the next step.

    Request: {{ request }}
sdd-apply:
  description: Build a ready sdd ticket in this checkout, then verify and archive it. Use when the user wants a ticket implemented here.
  hint: NAME
  builds: true
  body: |
    {% if not forks %}
    If you can start a sub-agent that edits files and runs commands, give it the rest of this text and nothing from this conversation. Otherwise do it yourself.
    {% endif %}
    Run `sdd apply NAME` in the shell, with the change's name. It claims the ticket and prints your brief: do as that says. If the output is cut, the sdd server's `brief` tool gives all of it, with role `developer`.
    If sdd refuses the ticket, change nothing. Relay how it ended, and sdd's next step.

    Change: {{ request }}
sdd-specify:
  description: Write or repair the spec of code that exists, linked to its code and tests. Use when a capability has no spec, or its spec has drifted.
  hint: CAPABILITY [PATH...] [--change NAME]
  body: |
    Call the sdd server's `brief` tool with role `specifier`, a `topic` of the capability's hyphenated name followed only by any paths, and `change` if one was named, then do as it says.
    Relay the requirements, what looks like a bug, and the next step.

    Request: {{ request }}
