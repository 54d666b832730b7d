"""Finds the Python module. PTOOL_MODULE names the folder that holds it, where it is built."""
import os
import unittest

MODULE_FOLDER = os.environ.get("PTOOL_MODULE", "")

needs_module = unittest.skipUnless(MODULE_FOLDER, "PTOOL_MODULE is not set")
