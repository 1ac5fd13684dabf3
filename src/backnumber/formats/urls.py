"""Removal of credentials from URLs, before they become ids, rows, messages or log records."""

import re
from urllib.parse import quote, unquote

_USER_INFO = re.compile(r"(?:^|(?<=:))//[^/?#\s]*@")
_PATH_PARAMETER = re.compile(r";([^=;/]+)=([^;/]*)")
_SEPARATOR = re.compile(r"(&amp;|[&;])")
_URL_IN_TEXT = re.compile(r"""(?<=\w)://[^\s"<>]*[^\s"<>'.,:;)\]]""")
_MAX_NESTING_DEPTH = 3

# Names are matched in lower case, without punctuation.
_CREDENTIAL_NAME = re.compile(
    r"""x(?:amz|goog|oss).+ | oauth.+ | sig | pass | pw | hdnts | hdnea | cfid | bearer
      | .*(?: token | secret | passw(?:or)?d | passphrase | passcode | pwd | signature | hmac | jwt
            | auth | authori[sz]ation | credentials? | sess(?:ion)?id | keypairid | accessid
            | (?:auth|access|unlockedarticle|gift)code
            | (?:api|app|access|auth|client|consumer|licen[cs]e|private|secret|session
                |subscription|user|ws)key(?:id)? )""",
    re.VERBOSE,
)
_PAGINATION_NAME = re.compile(r".*(?:page|paging|next|continuation|resumption|cursor)token")
# These name a credential on some sites and a document on others, so the value decides.
_AMBIGUOUS_NAMES = frozenset({"key", "session", "sess", "sid", "ticket"})
_DOCUMENT_KEY_PART = re.compile(r"[A-Za-z]?[a-z]{0,15}\d{0,14}")
# These rotate with a credential, and identify no document where one is present.
_EXPIRY_NAMES = frozenset({"expires", "expiry", "expiration", "exp", "nonce", "validuntil"})
_SIGNED_NAMES = frozenset({"policy", "keyname", "timestamp", "ts"})
_AZURE_SAS_NAME = re.compile(r"s(?:v|s|rt?|pr?|t|e|ip?|dd|k(?:oid|tid|t|e|s|v))")


def remove_credentials(url: str) -> str:
    """Return `url` without user info and credential parameters.

    Every other character is preserved, so a URL without credentials is returned unchanged.
    """
    return _remove_credentials(url, _MAX_NESTING_DEPTH)


def redact_urls(text: str) -> str:
    """Apply `remove_credentials` to each absolute URL in `text`, such as a message or an id."""
    if "://" not in text:
        return text
    return _URL_IN_TEXT.sub(lambda match: remove_credentials(match[0]), text)


def _remove_credentials(url: str, depth: int) -> str:
    url = _USER_INFO.sub("//", url)
    if "=" not in url:
        return url
    url, hash_sign, fragment = url.partition("#")
    path, question_mark, query = url.partition("?")
    path = _PATH_PARAMETER.sub(
        lambda match: "" if _is_credential(_normalize_name(match[1]), match[2]) else match[0], path
    )
    # A fragment holds either parameters or, in a single-page application, a path and a query.
    route, route_mark, route_query = fragment.rpartition("?")
    fragment = route + _filter_parameters(route_mark, route_query, depth)
    suffix = hash_sign + fragment if fragment or not route_query else ""
    return path + _filter_parameters(question_mark, query, depth) + suffix


def _filter_parameters(prefix: str, query: str, depth: int) -> str:
    """Return `prefix` and `query` without credentials, or "" if only credentials were in it."""
    parts = _SEPARATOR.split(query)
    parameters = [part.partition("=") for part in parts[::2]]
    names = [_normalize_name(name) if equals else "" for name, equals, _ in parameters]
    credentials = {
        name
        for name, (_, _, value) in zip(names, parameters, strict=True)
        if _is_credential(name, value)
    }
    retained = [
        (separator, name + equals + _filter_nested_url(value, depth))
        for separator, normalized, (name, equals, value) in zip(
            ["", *parts[1::2]], names, parameters, strict=True
        )
        if normalized not in credentials and not _accompanies_credential(normalized, credentials)
    ]
    if credentials and not any(parameter for _, parameter in retained):
        return ""
    return prefix + retained[0][1] + "".join(map("".join, retained[1:]))


def _filter_nested_url(value: str, depth: int) -> str:
    """Filter a parameter that holds a URL, as those of redirectors and viewers do."""
    decoded = unquote(value)
    if not depth or not ("://" in decoded or "?" in decoded):
        return value
    filtered = _remove_credentials(decoded, depth - 1)
    if filtered == decoded:
        return value
    return filtered if decoded == value else quote(filtered, safe="")


def _normalize_name(name: str) -> str:
    return re.sub(r"[\W_]", "", unquote(name)).lower()


def _is_credential(name: str, value: str) -> bool:
    if name in _AMBIGUOUS_NAMES:
        return not all(map(_DOCUMENT_KEY_PART.fullmatch, re.split(r"[-_.+/ ]", unquote(value))))
    return bool(_CREDENTIAL_NAME.fullmatch(name)) and not _PAGINATION_NAME.fullmatch(name)


def _accompanies_credential(name: str, credentials: set[str]) -> bool:
    if name in _EXPIRY_NAMES:
        return bool(credentials)
    if name in _SIGNED_NAMES:
        return not credentials.isdisjoint({"signature", "sig", "hmac"})
    return "sig" in credentials and bool(_AZURE_SAS_NAME.fullmatch(name))
