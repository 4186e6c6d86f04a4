"""Checks each JSON value on standard input against the schema in the file that is named."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator

schema = json.loads(Path(sys.argv[1]).read_text())
Draft202012Validator.check_schema(schema)
validator = Draft202012Validator(schema)
text, count = sys.stdin.read().strip(), 0
while text:
    value, end = json.JSONDecoder().raw_decode(text)
    for error in validator.iter_errors(value):
        sys.exit(f"value {count + 1}, at {list(error.path)}: {error.message[:500]}")
    text, count = text[end:].lstrip(), count + 1
print(count, "valid")
