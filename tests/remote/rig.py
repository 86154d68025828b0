# SPDX-License-Identifier: GPL-2.0
"""Boots an emulated board with dropbear, and reaches it through OpenSSH's client."""

import contextlib
import os
import pty
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from command import peemu, rows, summary
from files import write
from tap import same

TOP, PARTS = Path(os.environ["TOP"]), Path(os.environ["PEEMU_CACHE"])
SOURCE = TOP / "tests/remote"
KEPT = tempfile.TemporaryDirectory()
RIG = Path(KEPT.name)
# A password for the board's "user", and its hash.
PASSWORD, HASH = b"secret", "$1$salt$ez2vlPGdaLYkJam5pWs/Y1"
CONFIG = f"""
Host control
    ControlMaster auto
    ControlPath {RIG}/control
    ControlPersist yes
Host *
    ProxyCommand {SOURCE}/proxy.py {RIG}
    HostKeyAlias board
    User root
    IdentityFile {RIG}/work/key
    IdentitiesOnly yes
    IdentityAgent none
    UserKnownHostsFile {RIG}/known_hosts
    GlobalKnownHostsFile /dev/null
    StrictHostKeyChecking yes
"""
# It leaves a process in its own group and one in a new session, and both ignore signals.
STUBBORN = "trap '' INT TERM HUP; setsid sleep 1001 & sleep 1002 & echo ready; wait"


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    raise TimeoutError(condition)


def build(name, *flags):
    subprocess.run(["aarch64-linux-gnu-gcc", "-O2", f"-Dspin={name}_work", *flags, "-o",
                    RIG / "work" / name, SOURCE / "subject.c"], check=True)


@contextlib.contextmanager
def booted():
    subprocess.run([TOP / "scripts/setup", "dropbear-arm64"], check=True)
    subprocess.run([TOP / "scripts/packaging/make-static", "arm64"], check=True,
                   stdout=subprocess.DEVNULL)
    work = shutil.copytree(PARTS / "dropbear-arm64", RIG / "work")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", work / "key"], check=True)
    build("plain")
    build("split", "-g")
    build("hidden")
    build("nameless", "-Wl,--build-id=none")
    build("second", "-Wl,--build-id=none")
    build("traced", "-finstrument-functions")
    for option, name in ("--only-keep-debug", "split.debug"), ("--strip-all", "split.stripped"):
        subprocess.run(["aarch64-linux-gnu-objcopy", option, work / "split", work / name], check=True)
    write(work / "password", HASH)
    write(RIG / "config", CONFIG)
    # The only ssh on PATH is one that reads our files, and none of the user's.
    write(RIG / "bin/ssh", f'#!/bin/sh\necho $$ >>ssh.pids\nexec /usr/bin/ssh -F {RIG}/config "$@"\n').chmod(0o755)
    os.environ["PATH"] = f"{RIG}/bin:{os.environ['PATH']}"
    for name in "PEEMU_RSH", "PEEMU_STATIC", "PEEMU_TIMEOUT", "SSH_ASKPASS":
        os.environ.pop(name, None)
    write(RIG / "calls", "")
    vm = subprocess.Popen([TOP / "scripts/vm", "a53", "--cpus", "1", "--add", f"{work}/.", "--add",
                           SOURCE / "board.sh", "--", f"./board.sh {RIG}"], stdin=subprocess.DEVNULL)
    os.environ["XDG_CACHE_HOME"] = str(RIG / "cache")
    os.chdir(RIG)
    try:
        wait_for(lambda: vm.poll() is not None or (RIG / "known_hosts").exists())
        subprocess.run(["ssh", "control", "true"], check=True, stdin=subprocess.DEVNULL,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        yield
    finally:
        os.chdir(RIG)
        subprocess.run(["ssh", "-q", "-O", "exit", "control"], stderr=subprocess.DEVNULL)
        os.unlink(RIG / "calls")
        same(vm.wait(), 0)


def board(script):
    return subprocess.run(["ssh", "control", script], check=True, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE).stdout


@contextlib.contextmanager
def own_peemu(script=None):
    """The board's peemu is gone meanwhile, or is that shell script."""
    board("mv /usr/bin/peemu /work/peemu.kept")
    if script:
        board(f"echo '{script}' >/usr/bin/peemu; chmod +x /usr/bin/peemu")
    try:
        yield
    finally:
        board("mv /work/peemu.kept /usr/bin/peemu; rm -rf /tmp/peemu-agent-* /var/tmp/peemu-agent-*")


def record(*args, **how):
    """Returns the command's output, and the messages."""
    return peemu("record", "--remote", "root@board", "-o", "run.rec", *args,
                 **{"stdin": subprocess.DEVNULL, **how})


def start(script, **how):
    """Returns once the script has printed a line, and samples have reached the file."""
    child = subprocess.Popen(["peemu", "record", "--remote", "board", "-o", "run.rec", "--", "sh", "-c", script],
                             stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **how)
    same(child.stdout.readline(), b"ready\n")
    wait_for(has_samples)
    return child


def has_samples():
    return os.path.exists("run.rec") and summary("run.rec")["samples"] > 0


def is_quiet():
    return not board("pidof sleep peemu || :")


def busiest(path="run.rec"):
    return max((row for row in rows(path, "functions") if row["function"].endswith("_work")),
               key=lambda row: row["self_samples"])["function"]


def on_terminal(*args):
    pid, terminal = pty.fork()
    if not pid:
        for number in signal.SIGINT, signal.SIGQUIT:
            signal.signal(number, signal.SIG_DFL)
        os.execvp("peemu", ["peemu", "record", "-o", "run.rec", *args])
    return pid, terminal


def expect(terminal, text):
    shown = b""
    while text not in shown:
        try:
            shown += os.read(terminal, 1)
        except OSError:
            raise AssertionError((text, shown)) from None
    return shown


def check_dropped(child, words):
    err = child.communicate()[1].decode()
    assert child.returncode == 1 and words in err and "what was written so far can be read" in err, err
    assert has_samples()
    Path("unplugged").unlink(missing_ok=True)
    wait_for(is_quiet)
