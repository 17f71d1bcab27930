"""SQL, the only truth. Each module lists its public names in `__all__`."""

from .audit import *
from .collections import *
from .integration import *
from .learning import *
from .moderation import *
from .moves import *
from .outbox import *
from .pairs import *
from .rules import *
from .synonyms import *
from .title import *
from .uploads import *
