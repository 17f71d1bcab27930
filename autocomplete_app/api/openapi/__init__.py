"""The OpenAPI description of every JSON route, and a page to try it.

It is written out, not generated: a generator obeys settings that belong to the host site, and
a description made from the views cannot catch their mistakes. Tests hold the two together.
"""
