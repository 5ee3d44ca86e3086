"""The default export of a million pictures. After `million`, it shares that section's run of the peer."""

from million import beside_peer


def run(scratch):
    beside_peer(scratch, "1,000,000 pictures, the default export")
