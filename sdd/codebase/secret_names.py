"""The names of files that hold secrets, with their backups and variants."""

import re

# The patterns that few names reach are slow to compile, and so are left until they are needed.
_BACKUP_WORD = r"bak|bkp?|backup|old|orig|original|save|saved|copy|prev|new|tmp|temp|sw[a-p]"
_STAGE_WORD = r"local|dev|development|test|stage|staging|prod|production|live"
# What is put around a name to keep a copy: `x~`, `#x#`, `x.bak`, `x (1)`, `x-2026-01-31`.
_COPY_MARK = (
    rf"^(?:copy of |#)|[~#]$|[-._ ]+(?:{_BACKUP_WORD}|{_STAGE_WORD}|\(?\d+\)?)\d*$"
    r"|\.(?:txt|enc|gpg|b64|base64|gz|zip)$"
)
_MAX_COPY_MARKS = 8
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")

_SCRIPT_SUFFIX = r"\.(?:(?:ba|z|fi)?sh|ps1|bat|cmd)"

_SECRET_NAME = (
    # .env, .env.local and .envrc, but not .env.example.
    r"\.env(?![-._](?:example|sample|template|dist)$)(?:rc)?(?:[-._ ].*)?"
    rf"|env\.(?:{_STAGE_WORD}|{_BACKUP_WORD})|\.flaskenv|\.dev\.vars"
    r"|_env|local\.settings\.json"
    # Scripts that only set secrets, and saved tokens. `tokens.json` is a design's.
    rf"|(?:env[-._](?:{_STAGE_WORD})|(?:{_STAGE_WORD})[-._]env){_SCRIPT_SUFFIX}"
    rf"|\.?(?:(?:{_STAGE_WORD})[-._])?(?:secrets?|credentials|creds)"
    rf"(?:[-._](?:{_STAGE_WORD}))?{_SCRIPT_SUFFIX}"
    r"|\.token|\.?(?:(?:access|refresh|o?auth|api)[-._]?)?token\.(?:json|pickle|txt)"
    r"|(?:[\w-]+[-_])?(?:token|passwords?)\.txt"
    # SSH keys, and the files where tools keep their logins.
    r"|\.?id_(?:rsa|dsa|ecdsa|ed25519).*|[^.]*_(?:rsa|dsa|ecdsa|ed25519)(?:_key)?"
    r"|[^.]*\.id_(?:rsa|dsa|ecdsa|ed25519)|(?:deploy|private|ssh)[-_]key|htpasswd|\.my\.cnf"
    r"|(?:.*[-_.])?kubeconfig(?:\.ya?ml)?|\.?credentials|\.secrets?"
    r"|(?:credentials|secrets?)\.xml"
    r"|(?:client_secret|service[-_]?account|.*firebase-adminsdk).*\.(?:json|ya?ml|toml)"
    # Keys, key stores and Terraform's state, by suffix.
    r"|.*\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfvars)"
)
# These are secret with more after them too, as in `prod.tfvars.json` or `.npmrc.work`.
_SECRET_PART = (
    r"\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfvars)\."
    r"|^[._](?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|vault-token)\b"
)
# A data file with one of these words in its name: `secrets.prod.yaml`, `aws-credentials.json`.
# Whatever follows its suffix marks a copy, as in `secrets.yaml.dec`.
_SECRET_DATA = (
    r"(?<![a-z])(?:secrets?|credentials|creds|service[-_]?account(?:[-_]?key)?)(?![a-z])"
    r".*(?<=\.)(?:json[c5]?|ya?ml|toml|ini|cfg|conf|properties|plist|csv|txt)(?![a-z])"
)
# Words that make it a file about secrets: `secrets.example.yaml`, `secret-scanning.yml`.
_ABOUT_SECRETS = (
    r"(?<![a-z])(?:examples?|samples?|template|tmpl|tpl|dist|schema|scan\w*|detect|check"
    r"|external|store|manager|provider|policy|rotation)(?![a-z])"
)
_SOURCE_SUFFIX = (
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|rb|php|java|kts?|scala|swift|dart|exs?|erl|hs|lua"
    r"|[ch](?:pp)?|cc|mm?|[cf]s(?:proj)?|pas|r|sql|tf|proto|mdx?|rst|adoc|html?|s?css|svg|png|j2)$"
)
_SECRET_FOLDER = re.compile(
    rf"/\.(?:git|ssh|aws|gnupg|kube)(?:[-._ ](?:{_BACKUP_WORD}|\d+)\d*|~)?(?:/|$)"
    r"|/\.(?:secrets?|envs?|env\.d|ssh[-_.][^/]*)/"
    r"|/\.docker/config\.json"
)
# In a folder of secrets, the files that hold data. A package of that name has code too.
_FOLDER_WITH_SECRETS = re.compile(r"/(?:secrets?|credentials)/")
_DATA_FILE = (
    r"(?!(?:package|[jt]sconfig|project|cargo|pyproject|kustomization|cmakelists|requirements"
    r"|readme|license|build|owners|\w+file)(?![a-z_]))"
    r"[^/.]+(?:(?:\.[^/.]+)*\.(?:txt|json|ya?ml|toml|ini|cfg|conf|properties|csv))?"
)
# Every secret name has one of these. Most files have none, and are spared the other patterns.
_HINT = re.compile(
    r"^[._]|env|secret|cred|account|key|[rd]sa|ed25519|kubeconfig|htpasswd|adminsdk"
    r"|token|password|settings|\.(?:pem|p8|p12|pfx|ppk|jks|kdbx|tf)"
)


def is_secret(path: str) -> bool:
    """Whether a file is a well-known secret, by its name and its folders alone."""
    from_root = f"/{path.lower()}"
    if _SECRET_FOLDER.search(from_root):
        return True
    written = path.rpartition("/")[2]
    name = written.lower()
    if _FOLDER_WITH_SECRETS.search(from_root) and _is_data(name):
        return True
    if not _HINT.search(name):
        return False
    originals = _originals(name)
    if any(re.fullmatch(_SECRET_NAME, original) for original in originals):
        return True
    words = _CAMEL_HUMP.sub("-", written).lower()
    if re.search(_SOURCE_SUFFIX, originals[-1]) or re.search(_ABOUT_SECRETS, words):
        return False
    texts = [*originals, words]
    return any(re.search(_SECRET_PART, text) or re.search(_SECRET_DATA, text) for text in texts)


def _is_data(name: str) -> bool:
    if re.search(_ABOUT_SECRETS, name):
        return False
    return any(re.fullmatch(_DATA_FILE, original) for original in _originals(name))


def _originals(name: str) -> list[str]:
    """The name, and then each name that it may be a copy of."""
    names = [name]
    for _ in range(_MAX_COPY_MARKS):
        original = re.sub(_COPY_MARK, "", names[-1], count=1)
        if original == names[-1]:
            break
        names.append(original)
    return names
