export const REQUEST_CHANNEL = 'workbench:request';
export const EVENT_CHANNEL = 'workbench:event';
export const ANSWER_CHANNEL = 'workbench:answer';
