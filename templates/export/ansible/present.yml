---
- name: Refuse a downgrade
  ansible.builtin.assert:
    that: carryover{{suffix}}_allow_downgrade | bool
    fail_msg: >-
      {{title}} {{ carryover_host.version }} is installed, so {{version}} would be a downgrade.
      To go back, set carryover{{suffix}}_allow_downgrade to true.
    success_msg: Downgrading {{title}} from {{ carryover_host.version }} to {{version}}.
  when: carryover_host.is_newer

# With `removes`, check mode reports the script as a change.
- name: Install the plugin's files
  ansible.builtin.script:
    cmd: install.sh
    removes: /
  environment:
    CARRYOVER_ALLOW_DOWNGRADE: "1"
  when: not carryover_host.is_current

# A folder that exists may hold other policy, so its mode stays.
- name: Create the folder of drop-ins
  ansible.builtin.file:
    path: "{{ carryover_host.folder }}/{{dropInFolder}}"
    state: directory
    owner: "0"
    group: "0"
    mode: "0755"
  when: not carryover_host.has_drop_ins

- name: Write the drop-in
  ansible.builtin.copy:
    src: "drop-in-{{ carryover_host.system }}.json"
    dest: "{{ carryover_host.folder }}/{{dropIn}}"
    owner: "0"
    group: "0"
    mode: "0644"

- name: Check the host
  ansible.builtin.script: check.sh
  register: carryover_check
  changed_when: false
  when: not ansible_check_mode

- name: Report the verdict
  ansible.builtin.debug:
    msg: "{{ carryover_check.stdout_lines | last }}"
  when: not ansible_check_mode
