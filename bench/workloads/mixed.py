"""mixed.py SECONDS: everyday Python, with recursion, JSON, sorting and regular expressions."""
import json
import re
import sys
import time


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def main(seconds: float) -> None:
    while time.process_time() < seconds:
        fibonacci(20)
        text = json.dumps([{"id": i, "name": f"item {i * 7919 % 5000}"} for i in range(5000)])
        sorted(json.loads(text), key=lambda item: str(item["name"]))
        re.findall(r"\d+5\b", text)


if __name__ == "__main__":
    main(float(sys.argv[1]))
