; WindowsApps is on each user's PATH already, so the PATH itself is not edited.
!define COMMAND_FILE "$LOCALAPPDATA\Microsoft\WindowsApps\mcp-workbench.cmd"

!macro customInstall
  FileOpen $0 "${COMMAND_FILE}" w
  FileWrite $0 '@"$INSTDIR\resources\bin\mcp-workbench.cmd" %*$\r$\n'
  FileClose $0
!macroend

!macro customUnInstall
  Delete "${COMMAND_FILE}"
!macroend
