"""Small file systems for a test. Where one cannot be mounted, the test is skipped."""

import ctypes
import functools
import os
import shutil
import subprocess

from program import ProgramTest

MIB = 1 << 20
TOOLS_PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"
# How to make each kind, and the least size in MiB that it can have.
KINDS = {
    "btrfs": (["mkfs.btrfs", "-q"], 100),
    "xfs": (["mkfs.xfs", "-q"], 300),
    "ext3": (["mkfs.ext3", "-q", "-m0", "-b4096"], 16),
    "ext4": (["mkfs.ext4", "-q", "-m0", "-b4096"], 16),
}


@functools.cache
def has_own_mounts():
    """Gives this process a mount namespace, so that no mount outlives it."""
    new_namespace = 0x20000
    return (
        ctypes.CDLL(None).unshare(new_namespace) == 0
        and subprocess.run(["mount", "--make-rprivate", "/"], check=False).returncode == 0
    )


def free_bytes(path):
    status = os.statvfs(path)
    return status.f_bavail * status.f_frsize


class MountTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.folder.chmod(0o755)

    def attempt(self, *command):
        program = shutil.which(command[0], path=TOOLS_PATH)
        if not has_own_mounts() or program is None:
            self.skipTest(f"{command[0]} is missing, or this user may not mount")
        result = subprocess.run([program, *command[1:]], cwd=self.folder, capture_output=True)
        if result.returncode != 0:
            self.skipTest(f"{command[0]} fails here: {result.stderr}")

    def mount(self, name, *command):
        path = self.folder / name
        path.mkdir()
        self.attempt(*command, name)
        self.addCleanup(subprocess.run, ["umount", path], check=True)
        return path

    def mount_bindfs(self, name, source, *options):
        """Two of one folder stand in for two clients of a network file system."""
        return self.mount(name, "bindfs", *options, source)

    def mount_disk(self, name, kind, mebibytes, options="defaults"):
        """Mounts a file system with so much free space, of a kind in KINDS or "fuse"."""
        if kind == "fuse":
            return self.mount_bindfs(
                name, self.mount_disk(f"{name}.disk", "ext4", mebibytes), "-oattr_timeout=0"
            )
        if kind == "tmpfs":
            return self.mount(name, "mount", "-ttmpfs", f"-osize={mebibytes}m", "none")
        make, least = KINDS[kind]
        image = self.folder / f"{name}.image"
        image.touch()
        os.truncate(image, (least + mebibytes * 9 // 8) * MIB)
        self.attempt(*make, image)
        path = self.mount(name, "mount", f"-oloop,{options}", image)
        path.chmod(0o777)
        self.leave_free(path, mebibytes * MIB)
        return path

    @staticmethod
    def leave_free(path, size):
        """Fills the rest with a hidden file."""
        (path / ".ballast").touch()
        with (path / ".ballast").open("r+b") as ballast:
            os.sync()
            if (excess := free_bytes(path) - size) > 0:
                os.posix_fallocate(ballast.fileno(), ballast.seek(0, os.SEEK_END), excess)
                os.fsync(ballast.fileno())
