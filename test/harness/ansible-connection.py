"""An Ansible connection that has each command run in another sandbox, by asking the test over a socket."""
import base64
import json
import shlex
import socket

from ansible.errors import AnsibleError
from ansible.plugins.connection import ConnectionBase

DOCUMENTATION = """
name: sandbox
short_description: Runs commands in a sandbox of the test
description: Runs commands in a sandbox of the test
author: The Carryover authors
extends_documentation_fragment: [connection_pipelining]
"""


class Connection(ConnectionBase):
    transport = "sandbox"
    has_pipelining = True

    def _connect(self):
        return self

    def close(self):
        pass

    def exec_command(self, cmd, in_data=None, sudoable=True):
        request = {"command": cmd, "input": base64.b64encode(in_data or b"").decode()}
        with socket.socket(socket.AF_UNIX) as link:
            link.connect(f"/tmp/{self._play_context.remote_addr}.sock")
            link.sendall(json.dumps(request).encode())
            link.shutdown(socket.SHUT_WR)
            reply = json.load(link.makefile())
        return reply["code"], reply["stdout"].encode(), reply["stderr"].encode()

    def put_file(self, in_path, out_path):
        with open(in_path, "rb") as file:
            code, _, stderr = self.exec_command(f"cat >{shlex.quote(out_path)}", file.read())
        if code:
            raise AnsibleError(stderr.decode())

    def fetch_file(self, in_path, out_path):
        raise AnsibleError("The role fetches nothing.")
