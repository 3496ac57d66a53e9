rules:
  unpinned-uses:
    config:
      policies:
        # GitHub's own actions follow their major tag. Any other needs a commit id.
        actions/*: ref-pin
        "*": hash-pin
