@echo off
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\Treeline.exe" "%~dp0..\app.asar.unpacked\out\node\cli.js" %*
