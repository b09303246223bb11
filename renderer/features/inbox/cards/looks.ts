import {
  Ban,
  CirclePause,
  ClipboardList,
  MessageCircleQuestionMark,
  ShieldQuestionMark,
  Wallet,
  type LucideIcon,
} from 'lucide-react'
import { missingVariables, pauseOf } from '#shared/faults'
import type { Item, ItemKind } from '#shared/inbox'
import type { Tone } from '../../../ui/labels'

interface Look {
  icon: LucideIcon
  tone: Tone
}

const LOOKS: Record<ItemKind, Look> = {
  permission: { icon: ShieldQuestionMark, tone: 'warning' },
  denial: { icon: Ban, tone: 'danger' },
  question: { icon: MessageCircleQuestionMark, tone: 'warning' },
  plan: { icon: ClipboardList, tone: 'warning' },
  budget: { icon: Wallet, tone: 'warning' },
}

export function lookOf(item: Item): Look {
  const isPause = pauseOf(item) ?? missingVariables(item)
  return isPause ? { icon: CirclePause, tone: 'warning' } : LOOKS[item.kind]
}
