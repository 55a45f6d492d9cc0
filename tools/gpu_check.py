#!/usr/bin/env python3
from pixtrack_tools.cli import run_tool
from pixtrack_tools.gpu_check import main

run_tool(main)
