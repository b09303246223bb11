import {
  Ban,
  CirclePause,
  ClipboardList,
  MessageCircleQuestionMark,
  ShieldQuestionMark,
  Wallet,
  type LucideIcon,
} from 'lucide-react'
import type { Item, ItemType } from '#shared/inbox'
import type { Tone } from '../../../ui/labels'

interface Look {
  icon: LucideIcon
  tone: Tone
}

const LOOKS: Record<ItemType, Look> = {
  permission: { icon: ShieldQuestionMark, tone: 'warning' },
  denial: { icon: Ban, tone: 'danger' },
  question: { icon: MessageCircleQuestionMark, tone: 'warning' },
  plan: { icon: ClipboardList, tone: 'warning' },
  'idle-team': { icon: MessageCircleQuestionMark, tone: 'warning' },
  limit: { icon: Wallet, tone: 'warning' },
  pause: { icon: CirclePause, tone: 'warning' },
  environment: { icon: CirclePause, tone: 'warning' },
}

export function lookOf(item: Item): Look {
  return LOOKS[item.type]
}
