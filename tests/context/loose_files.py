from brain.git.files import REGULAR, Files


class LooseFiles(Files):
    """Regular files in a dictionary, for rules that need no repository."""

    def __init__(self, files):
        self._files = {p: d if isinstance(d, bytes) else d.encode() for p, d in files.items()}

    def mode(self, path):
        return REGULAR if path in self._files else ""

    def size(self, path):
        return len(self.read(path))

    def read(self, path):
        return self._files.get(path, b"")

    def beneath(self, folder):
        return sorted(path for path in self._files if path.startswith(folder))
