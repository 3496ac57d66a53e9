"""Run inside a new network namespace: act, with the two stand-ins on that namespace's loopback.

act opens a socket towards a public address when it starts, so it never runs outside one.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys

from tests.bot_api import BotApi
from tests.github_api import TOKEN, GitHubApi

SET_INTERFACE_FLAGS, UP = 0x8914, 0x1

if __name__ == "__main__":
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    telegram = BotApi()
    github = GitHubApi()
    github.pulls = json.loads(os.environ["OPEN_PULLS"])
    options = ["-s", f"GITHUB_TOKEN={TOKEN}"]
    for name in ("GITHUB_API_URL", "GITHUB_REPOSITORY"):
        options += ["--env", f"{name}={github.env[name]}"]
    for name, value in telegram.env.items():
        options += ["-s" if name.endswith(("TOKEN", "CHAT_ID")) else "--env", f"{name}={value}"]
    environment = os.environ | {"ACT_DISABLE_VERSION_CHECK": "1", "PYTHONPATH": ""}
    code = subprocess.call([*sys.argv[1:], *options], stdout=sys.stderr, env=environment)
    print(json.dumps(telegram.texts()))
    sys.exit(code)
