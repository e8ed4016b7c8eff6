"""Canvas, Moodle and Blackboard files, in and out.

`collect` sorts a download (`layout`), joins it to a roster (`roster`, `join`, `register`) and stores it
(`files`, `store`, `ledger`). `export` fills in the platform's own table (`gradebooks`, `table`).
"""

from mclib.lms.collecting import collect
from mclib.lms.exporting import export
from mclib.lms.report import write_report

__all__ = ["collect", "export", "write_report"]
