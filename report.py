#!/usr/bin/env python3
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent / "tools"))
from pixtrack_tools.cli import run_tool
from pixtrack_tools.report import main

run_tool(main)
