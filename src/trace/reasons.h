/* The words for why a thread is not running. They are part of the file format and of the tables. */
#pragma once

/* Ready: */
#define REASON_PREEMPTED "preempted"
#define REASON_YIELD "yield"
#define REASON_WOKEN "woken"
#define REASON_NEW "new"

/* Blocked: */
#define REASON_LOCK "lock"
#define REASON_CONDITION "condition"
#define REASON_SEMAPHORE "semaphore"
#define REASON_JOIN "join"
#define REASON_SLEEP "sleep"
#define REASON_DISK "disk"
#define REASON_PIPE "pipe"
#define REASON_NETWORK "network"
#define REASON_CHILD "child"
#define REASON_POLL "poll"
#define REASON_EVENT "event"
#define REASON_DEVICE "device"
#define REASON_SIGNAL "signal"
#define REASON_FAULT "fault"
#define REASON_STOPPED "stopped"
#define REASON_FROZEN "frozen"
#define REASON_IDLE "idle"
#define REASON_OTHER "other"

/* Paused: */
#define REASON_SUSPEND "suspend"
#define REASON_PAUSE "pause"
