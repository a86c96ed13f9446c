#!/bin/bash
store status || true
store member remove "$KB_LEAVE_MEMBER_POD_FQDN"
