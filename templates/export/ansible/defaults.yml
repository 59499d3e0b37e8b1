---
# present or absent. The role also takes a plain `state`.
carryover_state: "{{ state | default('present') }}"
