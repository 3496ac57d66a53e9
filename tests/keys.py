"""Real SSH keys, and a project whose default branch lists some."""

SIGNERS = ".brain/allowed_signers"


class Key:
    def __init__(self, world, name, passphrase=""):
        self.name, self.path = name, world.root / f"key-{name}"
        world.at(".").run("ssh-keygen", "-qt", "ed25519", "-N", passphrase, "-f", self.path)
        self.public = self.path.with_suffix(".pub").read_text().strip()

    def line(self, options=""):
        return " ".join(filter(None, [self.name, options, self.public])) + "\n"

    def at(self, checkout):
        return checkout.with_env(BRAIN_SIGNING_KEY=str(self.path))


def enrol(checkout, lines):
    """As an admin's merge would."""
    checkout.commit({SIGNERS: lines}, "--no-verify")
    checkout.git("push", "-q", "--no-verify")
