"""Runs each shell command that the test sends down a virtual serial port, and answers."""

import json
import subprocess
from pathlib import Path

with Path("/dev/virtio-ports/agent").open("r+b", buffering=0) as port:
    port.write(b'"ready"\n')
    for line in port:
        done = subprocess.run(
            json.loads(line), shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        answer = [done.returncode, done.stdout.decode(errors="replace")]
        unsent = json.dumps(answer).encode() + b"\n"
        while unsent:
            unsent = unsent[port.write(unsent) :]
