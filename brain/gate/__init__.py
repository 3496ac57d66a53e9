"""One checker: a proposed change goes in, findings come out."""
