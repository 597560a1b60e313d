#!/bin/bash
# A `claude` that answers at once, and stamps its own start and exit. Unless told to pause, it starts only `cat`.
start=$EPOCHREALTIME
folder=${0%/bin/claude}
case $1 in
  --version) echo '2.1.0 (Claude Code)'; exit ;;
  auth) echo '{"loggedIn": true, "authMethod": "claude.ai"}'; exit ;;
esac

role=${OUROBOROS_ROLE:-actor}
prompt=
# Some loops pass the prompt as an argument, and may leave stdin open.
[[ " $* " == *'## Task'* ]] || prompt=$(cat)
read -r pause < "$folder/pause"
[[ $pause == 0 ]] || sleep "$pause"
stamp() { echo "$1 $start $EPOCHREALTIME ${#prompt}" >> "$folder/stamps"; }

printf '{"type":"system","subtype":"init","session_id":"%s"}\n' "$start"
if [[ -e $folder/limited && $1 != --fallback ]]; then
  printf '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%d,"rateLimitType":"five_hour"}}\n' $((EPOCHSECONDS + 3600))
  echo '{"type":"result","is_error":true,"api_error_status":429,"api_error":"usage_limit_reached","result":"You'\''ve hit your 5-hour limit"}'
  stamp limited
  exit 1
fi

case $role in
  actor)
    echo "$start" > work.txt
    answer='Subject: Move the work on\nChanged: work.txt holds the time.\n<promise>COMPLETE</promise>' ;;
  critic)
    answer='{\"verdict\":\"continue\",\"reason\":\"The diff does what the report says.\",\"reply\":\"Write the time in work.txt again.\",\"did\":\"Moved the work on.\"}' ;;
  scribe)
    answer='{\"title\":\"Move the work on\",\"what\":\"work.txt holds the time.\",\"why\":\"The critic asked for it.\",\"method\":\"One edit.\",\"result\":\"It was kept.\",\"impacts\":[{\"claim\":\"gap-work-finished\",\"change\":\"One step nearer.\"}]}' ;;
esac
printf '{"type":"assistant","message":{"id":"msg_1","content":[{"type":"text","text":"%s"}]}}\n' "$answer"
printf '{"type":"result","subtype":"success","is_error":false,"result":"%s","usage":{"output_tokens":50}}\n' "$answer"
stamp "$role"
