"""One row of the table."""
from dataclasses import dataclass


@dataclass
class Figure:
    name: str
    ours: float
    theirs: float | None  # None if perf has no such figure
    target: str = ""  # empty for a figure that is only reported
    is_met: bool = True

    def row(self) -> str:
        theirs = "" if self.theirs is None else f"{self.theirs:.4g}"
        ratio = f"{self.ours / self.theirs:.3g}" if self.theirs and self.theirs > 0 else ""
        met = "" if not self.target else "yes" if self.is_met else "NO"
        return f"| {self.name} | {self.ours:.4g} | {theirs} | {ratio} | {self.target} | {met} |"
