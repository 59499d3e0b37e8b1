---
- name: Check the wanted state
  ansible.builtin.assert:
    that: carryover{{suffix}}_state in ['present', 'absent']
    fail_msg: "carryover{{suffix}}_state is '{{ carryover{{suffix}}_state }}', but must be present or absent."
    quiet: true

- name: Look at the managed folder
  ansible.builtin.script: inspect.sh
  register: carryover_inspection
  check_mode: false
  changed_when: false

- name: Reach the wanted state
  ansible.builtin.include_tasks: "{{ carryover{{suffix}}_state }}.yml"
  vars:
    carryover_host: "{{ carryover_inspection.stdout_lines | last | from_json }}"
