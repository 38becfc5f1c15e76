!include WordFunc.nsh

; WindowsApps is on each user's PATH already, so the PATH itself is not edited.
!define COMMAND_FILE "$LOCALAPPDATA\Microsoft\WindowsApps\mcp-workbench.cmd"

!macro customInstall
  ; cmd.exe reads the file in another code page than it is written in, so the user's name is left to a variable.
  ${WordReplace} "$INSTDIR" "$LOCALAPPDATA" "%LOCALAPPDATA%" "+" $1
  FileOpen $0 "${COMMAND_FILE}" w
  FileWrite $0 '@"$1\resources\bin\mcp-workbench.cmd" %*$\r$\n'
  FileClose $0
!macroend

!macro customUnInstall
  Delete "${COMMAND_FILE}"
!macroend
