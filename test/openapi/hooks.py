"""Schemathesis hooks: whatever address a generated request holds becomes that of the check's own listener."""

import os
import re

import schemathesis

LISTENER = os.environ["LISTENER_URL"]
ADDRESS_FIELD = re.compile(r"url$|endpoint$", re.IGNORECASE)


def pinned(value, is_address=False):
    if isinstance(value, dict):
        return {key: pinned(item, is_address or bool(ADDRESS_FIELD.search(str(key)))) for key, item in value.items()}
    if isinstance(value, list):
        return [pinned(item, is_address) for item in value]
    if isinstance(value, bytes):
        # Raw bytes could spell a JSON object that this cannot look into.
        return value.replace(b":", b"")
    return LISTENER if is_address and isinstance(value, str) else value


@schemathesis.hook
def before_call(context, case, kwargs):
    case.body = pinned(case.body)
    case.query = pinned(case.query)
