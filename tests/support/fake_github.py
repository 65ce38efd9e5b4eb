"""A loopback GitHub for the real `gh`, which reaches it as the proxy for github.localhost.

To serve another GraphQL operation, add a function to `operations` under that operation's name.
"""

import json
import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from messages import POLL_SECONDS

HOST = "github.localhost"  # The one host to which gh speaks plain HTTP.
TOKEN = "made-up-token"
PAGE = 100


class GraphQLError(Exception):
    """Raised by an operation with GitHub's type of error and its message."""


class GitHub:
    """`repositories` holds each `owner/name`. A `status` other than 200 fails every request."""

    def __init__(self):
        self.repositories = {"acme/library"}
        self.pull_requests = []  # What each was created with, and its `url`.
        self.issues = {}  # By `owner/name#number`.
        self.status = 200
        self.operations = {
            "RepositoryInfo": self._repository_info,
            "IssueByNumber": self._issue_by_number,
            "CommentsForIssue": self._comments_for_issue,
            "PullRequestForBranch": self._pull_requests_for_branch,
            "PullRequestCreate": self._create_pull_request,
            "PullRequestByNumber": self._pull_request_by_number,
            "PullRequestProjectItems": lambda variables: {},
            "PullRequestUpdate": self._update_pull_request,
        }
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _GitHubHandler)
        self._http.owner = self
        self.proxy = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(POLL_SECONDS,), daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def add_issue(self, number, title, body="", comments=(), repository="acme/library", **fields):
        """A comment is its text, or the fields in which it differs from a stranger's."""
        usual = {"author": {"login": "reader"}, "authorAssociation": "NONE", "isMinimized": False}
        nodes = [usual | (each if isinstance(each, dict) else {"body": each}) for each in comments]
        self.issues[f"{repository}#{number}"] = {
            "__typename": "Issue",
            "id": f"{repository}#{number}",
            "url": f"http://{HOST}/{repository}/issues/{number}",
            "state": "OPEN",
            "title": title,
            "body": body,
            "author": {"login": "reporter", "id": "U1"},
            "labels": {"nodes": [{"name": "bug"}]},
            "comments": nodes,
        } | fields

    def answer(self, request, authorization):
        """The status and the body of the reply."""
        if authorization != f"token {TOKEN}":
            return 401, {"message": "Bad credentials"}
        if self.status != 200:
            return self.status, {"message": "scripted failure"}
        name = re.search(r"(?:query|mutation) (\w+)", request["query"])[1]
        if name not in self.operations:
            return 501, {"message": f"The fake GitHub has no {name}."}
        try:
            return 200, {"data": self.operations[name](request.get("variables", {}))}
        except GraphQLError as error:
            kind, message = error.args
            return 200, {"errors": [{"type": kind, "message": message}]}

    def _repository_info(self, variables):
        owner, name = variables["owner"], variables["name"]
        if f"{owner}/{name}" not in self.repositories:
            message = f"Could not resolve to a Repository with the name '{owner}/{name}'."
            raise GraphQLError("NOT_FOUND", message)
        repository = {
            "id": f"{owner}/{name}",
            "name": name,
            "owner": {"login": owner},
            "viewerPermission": "WRITE",
            "defaultBranchRef": {"name": "main"},
        }
        return {"repository": repository}

    def _issue_by_number(self, variables):
        self._repository_info({"owner": variables["owner"], "name": variables["repo"]})
        issue = self.issues.get("{owner}/{repo}#{number}".format(**variables))
        if not issue:
            message = "Could not resolve to an issue or pull request with that number."
            raise GraphQLError("NOT_FOUND", message)
        first_page = self._comments_for_issue({"id": issue["id"]})["node"]
        return {"repository": {"hasIssuesEnabled": True, "issue": issue | first_page}}

    def _comments_for_issue(self, variables):
        comments = self.issues[variables["id"]]["comments"]
        start = int(variables.get("endCursor") or 0)
        info = {"hasNextPage": start + PAGE < len(comments), "endCursor": str(start + PAGE)}
        page = {"nodes": comments[start : start + PAGE], "totalCount": len(comments)}
        return {"node": {"comments": page | {"pageInfo": info}}}

    def _pull_requests_for_branch(self, variables):
        nodes = []
        for pull in self.pull_requests:
            if pull["headRefName"] == variables["headRefName"]:
                shown = {key: pull[key] for key in ("url", "baseRefName", "headRefName")}
                nodes.append(shown | {"state": "OPEN"})
        return {"repository": {"pullRequests": {"nodes": nodes}}}

    def _pull_request_by_number(self, variables):
        number = variables["pr_number"]
        pull = self.pull_requests[number - 1]
        shown = {key: pull.get(key, "") for key in ("url", "title", "body", "baseRefName")}
        return {"repository": {"pullRequest": shown | {"id": str(number), "number": number}}}

    def _update_pull_request(self, variables):
        edit = variables["input"]
        self.pull_requests[int(edit["pullRequestId"]) - 1]["body"] = edit["body"]
        return {"updatePullRequest": {"__typename": "UpdatePullRequestPayload"}}

    def _create_pull_request(self, variables):
        pull = variables["input"]
        url = f"http://{HOST}/{pull['repositoryId']}/pull/{len(self.pull_requests) + 1}"
        self.pull_requests.append(pull | {"url": url})
        return {"createPullRequest": {"pullRequest": {"id": url, "url": url}}}


class _GitHubHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, body = self.server.owner.answer(request, self.headers["Authorization"])
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


@pytest.fixture(name="github")
def github_fixture(monkeypatch):
    """The fake, with `gh` logged in to it and able to reach nothing else; or a skip."""
    if not shutil.which("gh"):
        pytest.skip("gh is not on the PATH")
    server = GitHub()
    for name in ("GITHUB_TOKEN", "GITHUB_ENTERPRISE_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    variables = {
        "GH_HOST": HOST,
        "GH_TOKEN": TOKEN,
        "GH_TELEMETRY": "0",
        "GH_NO_UPDATE_NOTIFIER": "1",
        "HTTP_PROXY": server.proxy,
        "HTTPS_PROXY": server.proxy,
        "NO_PROXY": "127.0.0.1",  # With localhost in it, github.localhost would pass the proxy by.
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    yield server
    server.close()
