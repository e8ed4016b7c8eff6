"""A learning platform's files, in and out.

`collect` sorts a download and joins it to a roster (`layout`, `join`), and stores it (`shelf`). `export`
fills in the platform's own table. All that is peculiar to one platform is in `platforms`.
"""

from mclib.lms.collecting import collect
from mclib.lms.exporting import export

__all__ = ["collect", "export"]
